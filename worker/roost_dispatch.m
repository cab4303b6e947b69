function roost_dispatch(manifest_file, error_file)
    % Call the function that a manifest names, with its arguments, in the current folder.
    % An error is recorded in error_file, and then ends the program.
    % Local functions would hide the app's, so their names begin with roost_.
    manifest = load(manifest_file);
    try
        roost_call(manifest.entry, roost_decode(manifest.args));
    catch failure
        roost_record(failure, error_file);
        rethrow(failure);
    end
end

function roost_call(roost_entry, roost_args)
    % A script runs in this workspace, and may clear it.
    feval(roost_entry, roost_args{:});
end

function value = roost_decode(value)
    % Text travels as UTF-8 bytes, and nothing else travels as uint8.
    if isa(value, 'uint8') && isempty(value)
        value = '';
    elseif isa(value, 'uint8')
        value = native2unicode(value, 'UTF-8');
    elseif iscell(value)
        value = cellfun(@roost_decode, value, 'UniformOutput', false);
    elseif isstruct(value)
        value = structfun(@roost_decode, value, 'UniformOutput', false);
    end
end

function roost_record(failure, error_file)
    % Three parts: the innermost line of the app's own code, the identifier, and the message.
    app = [fileparts(mfilename('fullpath')) filesep];
    where = '';
    for k = numel(failure.stack):-1:1
        frame = failure.stack(k);
        file = frame.file(numel(app) + 1:end);
        if strncmp(frame.file, app, numel(app)) && ~any(strcmp(file, {'roost_dispatch.m', 'keyboard.m'}))
            where = sprintf('%s line %d', file, frame.line);
        end
    end
    message = strrep(failure.message, app, '');
    stream = fopen(error_file, 'w', 'n', 'UTF-8');
    fprintf(stream, '%s', [where newline failure.identifier newline message]);
    fclose(stream);
end
