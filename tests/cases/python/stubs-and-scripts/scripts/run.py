import email
from helpers import cut

cut()
email.message_from_string("")
