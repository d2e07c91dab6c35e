"""The policy for searches and bookings, which a schema and its tables drive."""
