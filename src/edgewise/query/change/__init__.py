"""What does a change reach, what does it break, and which tests may run it?"""
