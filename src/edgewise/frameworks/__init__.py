"""One engine that runs the models of frameworks over a project. docs/frameworks.md tells how a model is written."""
