"""Small programs of our own around a compiler, where no language server is both free and safe to run."""
