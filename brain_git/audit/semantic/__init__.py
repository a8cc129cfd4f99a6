"""`doctor semantic`: the check of what the pages say and where they are filed."""
