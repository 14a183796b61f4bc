"""The self-test behind `bvdesk check`: a quick one for a lab PC, and a thorough one for a new bundle."""
