function cluster = parcluster(name)
    if nargin == 0
        name = getenv('DOUBLE_PROFILE');
    end
    saved = double_profiles();
    cluster = saved(name);
end
