function text = getCommonSubmitArgs(cluster)
    known = {'AccountName', '-A ', 'Constraint', '-C ', 'MemPerCPU', '--mem-per-cpu=', 'Partition', '-p ', ...
             'WallTime', '-t ', 'AdditionalSubmitArgs', ''};
    text = '';
    for k = 1:2:numel(known)
        if isprop(cluster.AdditionalProperties, known{k})
            value = cluster.AdditionalProperties.(known{k});
            assert(ischar(value));
            text = strtrim([text ' ' known{k + 1} value]);
        end
    end
end
