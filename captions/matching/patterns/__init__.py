"""Terms that stand for any phone number, link, e-mail address, messenger account or QR code."""
