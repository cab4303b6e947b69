function names = configCluster(user)
    % Make the site's cluster profiles, and make the first your default. Run it once in each release of MATLAB.
    %
    % configCluster('ada') gives your user name on the cluster, if it is not the one on this machine.
    % A profile that exists is left as it is, with whatever you have changed. Delete it to have it made anew.
    if nargin < 1
        user = strtok([getenv('USER') ' ' getenv('USERNAME')]);
    end
    user = char(user);
    if isempty(regexp(user, '^[\w.@-]+$', 'once'))
        error('roost:user', 'Expected your user name on the cluster, as in configCluster(''ada''), found ''%s''.', user);
    end
    here = fileparts(mfilename('fullpath'));
    site = jsondecode(fileread(fullfile(here, 'profiles.json')));
    kinds = fieldnames(site);
    names = {};
    for k = 1:numel(kinds)
        settings = site.(kinds{k});
        if strcmp(kinds{k}, 'hpc_pack') && ~ispc()
            continue
        end
        names{end + 1} = sprintf('%s R%s', settings.Name, version('-release'));
        if ~any(strcmp(names{end}, parallel.clusterProfiles()))
            saveAsProfile(cluster_of(kinds{k}, settings, here, user), names{end});
        end
    end
    parallel.defaultClusterProfile(names{1});
    fprintf('Your cluster profiles: %s\n', strjoin(names, ', '));
end

function cluster = cluster_of(kind, settings, here, user)
    if strcmp(kind, 'hpc_pack')
        cluster = parallel.cluster.HPCServer('Host', settings.Properties.Host);
    else
        cluster = parallel.cluster.Generic();
        if isprop(cluster, 'PluginScriptsLocation')
            cluster.PluginScriptsLocation = fullfile(here, 'plugin');
        else  % before R2019b
            cluster.IntegrationScriptsLocation = fullfile(here, 'plugin');
        end
        names = fieldnames(settings.AdditionalProperties);
        for k = 1:numel(names)
            cluster.AdditionalProperties.(names{k}) = filled(settings.AdditionalProperties.(names{k}), user);
        end
    end
    storage = filled(settings.Properties.JobStorageLocation, user);
    if ~exist(storage, 'dir')  % isfolder came with R2017b
        mkdir(storage);
    end
    names = fieldnames(settings.Properties);
    for k = 1:numel(names)
        cluster.(names{k}) = filled(settings.Properties.(names{k}), user);
    end
end

function value = filled(value, user)
    if ischar(value)
        value = strrep(value, '{user}', user);
        value = strrep(value, '{release}', ['R' version('-release')]);
        if ~isempty(strfind(value, '{prefdir}'))
            value = strrep(value, '{prefdir}', prefdir());
        end
    end
end
