import os

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "zoo.settings"
django.setup()
