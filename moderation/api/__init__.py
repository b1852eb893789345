"""The API, on Django Ninja.

EasyOCR requires the build tool `ninja`, whose package has the same name, and installing that overwrites Django Ninja's
`__init__.py`. So we import from its modules only, and put back the one name that it takes from there itself.
"""

import ninja.files

ninja.UploadedFile = ninja.files.UploadedFile  # type: ignore[misc]
