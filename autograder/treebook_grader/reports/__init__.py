"""What people read: spreadsheets, feedback pages and the class report."""
