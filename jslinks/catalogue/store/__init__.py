"""The catalogue in a database: SQLite, MySQL, MariaDB or PostgreSQL."""
