"""From moments or replicates to intervals and tests."""
