"""Reading one file or tree of a policy into layers."""
