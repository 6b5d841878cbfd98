"""The choice of tests: every test file under which a change may run. docs/impact.md tells the method."""
