"""Rules for the standard library, PyYAML, pandas, scipy, matplotlib and seaborn."""
