function defaultClusterProfile(name)
    assert(isKey(double_profiles(), name));
    setenv('DOUBLE_PROFILE', name);
end
