"""Results that do not depend on a config, computed once for a process and its forks."""
