function names = clusterProfiles()
    names = keys(double_profiles());
end
