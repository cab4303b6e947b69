function save(varargin)
    % Before version 7.3, a variable of 2 GB or more is left out with a warning. A range such as 1:3e8 is one.
    is_option = strncmp(varargin, '-', 1);
    [options, words] = deal(varargin(is_option & ~strcmp(varargin, '-struct')), varargin(~is_option));
    variables = struct();
    if any(strcmp(varargin, '-struct')) && numel(words) == 2
        variables = evalin('caller', words{2});
    elseif numel(words) > 1 && all(ismember(words(2:end), evalin('caller', 'who()'))) && ~any(strcmp(varargin, '-struct'))
        for name = words(2:end)
            variables.(name{1}) = evalin('caller', name{1});
        end
    else
        evalin('caller', double_builtin('save', varargin));
        return
    end
    if any(strcmp(options, '-v7.3'))
        save_hdf5(words{1}, variables);
    else
        variables = without_large(variables);
        builtin('save', options{:}, words{1}, '-struct', 'variables');
    end
end

function variables = without_large(variables)
    for name = fieldnames(variables)'
        value = variables.(name{1});
        if sizeof(value) >= 2^31 || (strcmp(typeinfo(value), 'double_range') && numel(value) >= 2^28)
            double_too_large(name{1});
            variables = rmfield(variables, name{1});
        end
    end
end

function save_hdf5(file, variables)
    % The header is MATLAB's, and the layout after it is Octave's.
    builtin('save', '-hdf5', file, '-struct', 'variables');
    contents = fileread(file);
    stream = fopen(file, 'w');
    fwrite(stream, [postpad('MATLAB 7.3 MAT-file', 124, ' ') char([0 2]) 'IM' char(zeros(1, 384)) contents]);
    fclose(stream);
end
