"""Checks: functions from a view, and sometimes an earlier one, to findings."""
