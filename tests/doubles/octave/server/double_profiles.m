function all = double_profiles(name, cluster)
    persistent saved
    if isnumeric(saved)
        saved = containers.Map();
    end
    if nargin > 0
        assert(~isKey(saved, name), 'A profile of that name exists.');
        saved(name) = cluster;
    end
    all = saved;
end
