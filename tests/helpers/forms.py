"""Fills in a page's form as a browser would, hidden fields and all."""

from html.parser import HTMLParser


class _Forms(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.forms, self.select = [], None
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        if tag == "form":
            self.forms.append({"action": attributes.get("action"), "fields": {}})
        elif tag == "input" and "name" in attributes:
            checkbox = attributes.get("type") == "checkbox"
            value = "checked" in attributes if checkbox else attributes.get("value", "")
            self.forms[-1]["fields"][attributes["name"]] = value
        elif tag == "select":
            self.select = attributes["name"]
        elif tag == "option" and ("selected" in attributes or self.select not in self.forms[-1]["fields"]):
            self.forms[-1]["fields"][self.select] = attributes["value"]


class OpenForm:
    """The form of a page that has a field of this name, or this action. It stays as it was when it was loaded."""

    def __init__(self, client, address, having="seen", page=None):
        forms = _Forms((page or client.get(address)).text).forms
        form = next(form for form in forms if having in form["fields"] or having == form["action"])
        self.client, self.address, self.fields = client, form["action"] or address, form["fields"]

    def send(self, **changes):
        """Give a checkbox as True or False. Follows redirects."""
        fields = {name: value for name, value in (self.fields | changes).items() if value is not False}
        return self.client.post(self.address, fields, follow=True)


def submit(client, address, **changes):
    """Loads the page, and sends the form that has the first of these fields."""
    return OpenForm(client, address, next(iter(changes))).send(**changes)
