"""Finding pushes in a raw force stream.

samples -> clock -> cleaning -> grid -> trace -> tracker -> cutting -> sieve -> inertia -> contacts
"""

from force_language.contacts.contact import Contact, Heading
from force_language.contacts.detector import Detector, Health
from force_language.contacts.settings import ContactSettings

__all__ = ["Contact", "ContactSettings", "Detector", "Heading", "Health"]
