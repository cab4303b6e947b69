classdef Generic < handle
    % As the real one, it has no Name, and refuses properties that it does not know.
    properties
        NumWorkers = Inf
        NumThreads = 1
        JobStorageLocation = ''
        ClusterMatlabRoot = ''
        OperatingSystem = 'unix'
        HasSharedFilesystem = true
        PluginScriptsLocation = ''
        AdditionalProperties = struct()
    end
    methods
        function saveAsProfile(cluster, name)
            assert(isfolder(cluster.JobStorageLocation) && isfolder(cluster.PluginScriptsLocation));
            double_profiles(name, cluster);
        end
    end
end
