function double_hide_working_folder()
    % The Runtime runs only what was packaged. Before the working folder, Octave looks at sourced functions and autoloads.
    if strncmp(pwd(), ctfroot(), numel(ctfroot()))
        return
    end
    for file = builtin('glob', '*.m')'
        name = file{1}(1:end - 2);
        packaged = double_packaged(name);
        if isempty(packaged)
            autoload(name, script_that_fails(name));
        elseif isempty(regexp(fileread(packaged), '^\s*function\>', 'once'))
            autoload(name, packaged);
        else
            source(packaged);
        end
    end
end

function file = script_that_fails(name)
    file = sprintf('%s/.absent/%s.m', ctfroot(), name);
    [~] = mkdir(fileparts(file));
    stream = fopen(file, 'w');
    fprintf(stream, 'error(''MATLAB:UndefinedFunction'', "Unrecognized function or variable ''%s''.");\n', name);
    fclose(stream);
end
