"""The neural networks and the search behind `strong`, `expert` and the coach. Playing needs only numpy."""
