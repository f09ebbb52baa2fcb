"""Policy files in, snapshot out."""
