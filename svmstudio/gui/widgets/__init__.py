"""Small widgets that the controls, the panels and the lessons share."""
