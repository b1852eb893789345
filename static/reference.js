// Starts Swagger UI, without its badge from an online validator.

const domNode = document.getElementById("reference");
SwaggerUIBundle({ domNode, url: domNode.dataset.schema, deepLinking: true, validatorUrl: null, syntaxHighlight: false });
