"""Rules that take gym and older gymnasium code to today's gymnasium."""
