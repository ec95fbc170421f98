"""Finding what a person does in a raw force stream.

samples -> clock -> grid -> learned filter -> strokes -> contacts
"""

from force_language.contacts.contact import Contact, Heading
from force_language.contacts.detector import Detector, Health
from force_language.contacts.settings import ContactSettings

__all__ = ["Contact", "ContactSettings", "Detector", "Heading", "Health"]
