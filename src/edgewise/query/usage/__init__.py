"""Who uses a symbol, what does it use, and is it true that nothing does?"""
