"""What whyso does. Each operation takes a Workspace, returns values and raises WhysoError."""
