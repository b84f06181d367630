"""What programs and scripts that were written against a release rely on."""
