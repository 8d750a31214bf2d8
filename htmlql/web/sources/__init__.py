"""What a user names as sources: files, folders, lists of addresses and archives."""
