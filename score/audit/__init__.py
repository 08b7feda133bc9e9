"""Sets parsers against each other, against labels and against the dataset. The figures are in sql/audit."""
