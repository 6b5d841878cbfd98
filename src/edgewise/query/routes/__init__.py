"""Which requests does the application take, and what handles them?"""
