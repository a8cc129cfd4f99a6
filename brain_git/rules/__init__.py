"""What a sound brain is: functions from views to findings. They print and write nothing.

`gate` holds one change to these rules. The commands that run them are in `audit/`.
"""
