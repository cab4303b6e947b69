classdef HPCServer < handle
    properties
        Host = ''
        NumThreads = 1
        JobStorageLocation = ''
        ClusterMatlabRoot = ''
    end
    methods
        function cluster = HPCServer(name, value)
            cluster.(name) = value;
        end
        function saveAsProfile(cluster, name)
            double_profiles(name, cluster);
        end
    end
end
