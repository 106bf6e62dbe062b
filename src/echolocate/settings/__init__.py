"""What the user chose: the schema, the files, and the values in force."""
