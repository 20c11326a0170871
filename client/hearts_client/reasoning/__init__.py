"""What a careful player works out from a seat's view, and rules of thumb that follow from it."""
