"""What terms evaluate to: a small type checker for TypeScript, which for JavaScript also follows values."""
