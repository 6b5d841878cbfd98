"""Where is it, what is it, and what is this codebase?"""
