"""A first roost.yml for a folder of MATLAB code."""
