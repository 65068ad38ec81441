"""Links in JavaScript: values that flow into navigations and requests, route tables and lazy chunks."""
