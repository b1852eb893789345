"""What the models with pages of their own share."""

from uuid import uuid4

from django.db import models


class Addressable(models.Model):
    """A row with a page of its own, whose address tells nothing of the other rows."""

    uid = models.UUIDField(default=uuid4, unique=True, editable=False)

    class Meta:
        abstract = True
