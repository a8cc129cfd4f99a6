"""The checks: functions from views to findings."""
