INSTALLED_APPS = ["django.contrib.auth", "django.contrib.contenttypes"]
ROOT_URLCONF = "zoo.urls"
STAFF_PATH = "staff/"
