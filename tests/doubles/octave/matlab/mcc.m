function mcc(varargin)
    % The compiler sees the folders that this MATLAB has added to the path.
    if ~iscellstr(varargin)
        error('MATLAB:mcc:badArgument', 'Arguments of mcc must be text.');
    end
    folders = strsplit(path(), pathsep());
    theirs = ismember(folders, strsplit(__pathorig__(), pathsep())) | startsWith(folders, [matlabroot() '/']);
    words = [{'env', ['DOUBLE_ADDED_PATH=' strjoin(folders(~theirs), ':')], [matlabroot() '/bin/mcc']}, varargin];
    quoted = strcat('''', strrep(words, '''', '''\'''''), '''');
    [status, said] = system([strjoin(quoted, ' ') ' 2>&1']);
    fprintf('%s', said);
    if status ~= 0
        error('MATLAB:mcc:failed', 'Error using mcc\n%s', strtrim(said));
    end
end
