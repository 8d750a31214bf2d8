"""Query web pages as you read them."""
