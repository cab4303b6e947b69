function double_hide_working_folder()
    % The Runtime runs only what was packaged. Octave looks in the working folder first, but before that at autoloads.
    if strncmp(pwd(), ctfroot(), numel(ctfroot()))
        return
    end
    folders = strsplit(path(), pathsep());
    for file = builtin('glob', '*.m')'
        name = file{1}(1:end - 2);
        packaged = file_in_path(strjoin(folders(2:end), pathsep()), file{1});
        if isempty(packaged)
            packaged = sprintf('%s/.absent/%s', ctfroot(), file{1});
            [~] = mkdir(fileparts(packaged));
            stream = fopen(packaged, 'w');
            fprintf(stream, 'function varargout = %s(varargin)\ndouble_undefined(''%s'');\nend\n', name, name);
            fclose(stream);
        end
        autoload(name, packaged);
        [~] = which(name);  % loads it, which its first call would do in place of running it
    end
end
