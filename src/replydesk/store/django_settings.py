"""Django's settings. Each desk adds its own database when it is opened."""

INSTALLED_APPS = ["replydesk.store"]
DATABASES: dict[str, dict[str, str]] = {"default": {}}
TIME_ZONE = ""  # Any other value would change the time zone of the whole process.
LOGGING_CONFIG = None
