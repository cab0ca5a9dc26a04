"""Files and raw logs in, validated seasons out."""
